"""Tests an assignment before students do."""
