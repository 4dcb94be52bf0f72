"""What leaves the instructor's hands: the student's zip, the Gradescope zip and the scaffold."""
