"""Where the robot looks: fixations sampled from a gaze model, and the head shifts between them."""
