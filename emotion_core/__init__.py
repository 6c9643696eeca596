"""The emotional automaton, the planner of hope and fear, and their analysis."""
