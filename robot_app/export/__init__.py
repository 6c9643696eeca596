"""Sessions as files for other programs: tables, ELAN annotations, a figure and a video."""
