"""Files in chat messages, as each provider writes them."""

import pytest
from pictures import bare, data_uri, png

from evalpages.readers import attached_files, chat
from evalpages.readers.formats.inspect_ai.traces import sample_trace
from evalpages.store.attachments.stored_files import from_data

IMAGE = png(8)


@pytest.mark.parametrize(
    "part",
    [
        {"type": "image_url", "image_url": {"url": data_uri(IMAGE)}},
        {"type": "input_image", "image_url": data_uri(IMAGE)},
        {"type": "image", "source": {"type": "base64", "data": bare(IMAGE)}},
        {"type": "image", "image": data_uri(IMAGE)},
        {"type": "text", "text": data_uri(IMAGE)},
    ],
)
@pytest.mark.parametrize("role", ["user", "tool"])
def test_an_image_goes_with_its_turn(part, role):
    (turn,) = chat.trace_of([{"role": role, "content": [part]}])
    assert turn["content"] == "[image]"
    assert [from_data(each["data"]) for each in turn["attachments"]] == [IMAGE]


def test_an_address_is_kept_and_a_path_is_not_followed():
    parts = [{"type": "image", "image": place} for place in ("https://example.org/a", "a.png")]
    (turn,) = chat.trace_of([{"role": "user", "content": parts}])
    assert turn["attachments"] == [{"name": None, "url": "https://example.org/a"}]


def test_a_ctrf_test_lists_its_files():
    test = {"attachments": [{"name": "end", "contentType": "image/png", "path": "a.png"}]}
    assert attached_files.in_ctrf_test(test) == [{"name": "end", "path": "a.png"}]


def test_inspect_points_to_an_image_that_it_stores_once():
    message = {"role": "user", "content": [{"type": "image", "image": "attachment://h"}]}
    (turn,) = sample_trace({"messages": [message], "attachments": {"h": data_uri(IMAGE)}})
    assert [from_data(each["data"]) for each in turn["attachments"]] == [IMAGE]
