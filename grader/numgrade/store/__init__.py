"""grades.db, the record that every other output is a view of."""
