"""Plots for papers and reports."""
