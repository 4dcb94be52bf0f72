"""What runs on a student's own machine: `grade local`, `grade pack` and the check cells."""
