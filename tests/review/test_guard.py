import pytest


def test_nothing_is_shown_or_saved_without_the_token(marker, course):
    marker.client = marker.app.test_client()
    for path in ("/", "/?token=wrong", "/?token=é", "/student?student=s1", "/review.js"):
        response = marker.get(path)
        assert response.status_code == 403
        assert "Student 1" not in response.text
    marker.post("/mark", "s1", 403, item="0")
    assert course.history("s1") == []


def test_the_token_becomes_a_strict_cookie_and_leaves_the_address(marker):
    response = marker.get("/", token="the-token")
    assert response.location == "/"
    assert {"HttpOnly", "SameSite=Strict"} <= set(response.headers["Set-Cookie"].split("; "))


def test_another_host_name_is_refused_even_with_the_token(marker):
    response = marker.client.get("/?token=the-token", base_url="http://other.example:8123")
    assert response.status_code == 403


@pytest.mark.parametrize("origin", [None, "null", "http://other.example", "http://127.0.0.1:8124"])
def test_a_save_from_anywhere_but_the_page_is_refused(marker, course, origin):
    marker.post("/mark", "s1", 403, origin=origin, item="0")
    assert course.history("s1") == []


@pytest.mark.parametrize("path", ["/", "/nowhere"])
def test_every_response_forbids_inline_scripts_framing_and_caching(marker, path):
    headers = marker.get(path).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert headers["Cache-Control"] == "no-store"
