"""The course's assignments, and the commands that hand them out and grade them with nbgrader."""
