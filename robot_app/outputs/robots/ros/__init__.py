"""ROS 1 and 2, through rosbridge and under the names of ROS4HRI."""
