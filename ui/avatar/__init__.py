"""The robot's face. Only the painter and the widget need Qt; robots move on the same poses."""
