def test_a_misspelt_command_gets_the_nearest_one(grade):
    assert 'did you mean "build"?' in grade("bulid", code=2).stderr


def test_swapped_arguments_of_batch_are_named(grade, write, tmp_path):
    write(tmp_path, {"homework/assignment.yaml": "", "class.zip": b"PK"})
    done = grade("batch", "class.zip", "homework", "--out", "out", cwd=tmp_path, code=2)
    assert "homework is the assignment, so it comes first" in done.stderr
