"""From cameras and videos to action units, expression scores and gated inputs."""
