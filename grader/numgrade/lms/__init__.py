"""What a learning management system hands out and takes back: downloads, rosters, grade sheets."""
