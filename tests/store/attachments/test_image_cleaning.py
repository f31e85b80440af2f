"""Images lose their metadata, and nothing else."""

import io
import struct
import zlib
from pathlib import Path

import pytest
from histories import results, run, write_runs
from pictures import bare, data_uri, png
from PIL import Image, ImageOps, ImageSequence, PngImagePlugin
from sites import cli, files_of

import evalpages
from evalpages.model import limits
from evalpages.store.attachments.images import without_metadata
from evalpages.store.attachments.named_files import RefusedError

MARKER = b"marker-private"


def marked(kind, frames=1, **options):
    """A turned picture with the marker wherever its format has room."""
    first, *rest = [Image.open(io.BytesIO(png(96, n))).crop((0, 0, 96, 64)) for n in range(frames)]
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: MARKER.decode()})
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", MARKER.decode())
    options |= {"exif": exif, "pnginfo": text, "comment": MARKER, "xmp": MARKER}
    if rest:
        options |= {"append_images": rest, "duration": [40, 90, 200], "loop": 0}
    saved = io.BytesIO()
    first.save(saved, kind, icc_profile=MARKER, **options)
    return saved.getvalue() + MARKER


def shown(content):
    frames = []
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(content))):
        upright = ImageOps.exif_transpose(frame).convert("RGBA")
        duration = frame.info["duration"] if getattr(frame, "is_animated", False) else None
        frames.append((upright.size, upright.tobytes(), duration))
    return frames


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *[(kind, {}) for kind in ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP")],
        *[(kind, {"frames": 3}) for kind in ("PNG", "GIF", "WEBP")],
        ("JPEG", {"progressive": True, "restart_marker_blocks": 1}),
    ],
)
def test_only_the_picture_is_left(kind, options):
    content = marked(kind, **options)
    clean = without_metadata(content)
    assert MARKER not in clean
    assert "icc_profile" not in Image.open(io.BytesIO(clean)).info
    assert shown(clean) == shown(content)
    assert without_metadata(clean) == clean


@pytest.mark.parametrize("side", [7_100, 100_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    content = png(4)[:12] + header + zlib.crc32(header).to_bytes(4) + png(4)[33:]
    with pytest.raises(RefusedError, match="limit of 50 million pixels"):
        without_metadata(content)


@pytest.mark.parametrize(("limit", "value"), [("ANIMATION_PIXELS", 15_000), ("FRAMES", 2)])
def test_an_animation_has_limits_too(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(RefusedError, match="frames"):
        without_metadata(marked("GIF", frames=3))


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["out", "runs"])
def test_named_inline_and_formerly_stored_images_are_all_cleaned(here, folder):
    content = marked("PNG")
    paths = ["a.png", f"_attachments/{'0' * 32}.png"]
    rows = results("F", output=bare(content), attachments=[{"path": path} for path in paths])
    write_runs(here / folder, run(0, rows))
    Path(folder, "_attachments").mkdir()
    for path in paths:
        Path(folder, path).write_bytes(content)
    if folder == "out":
        cli("add", "out")
        assert list(files_of("runs/_attachments").values()) == [without_metadata(content)]
    cli("build")
    assert list(files_of("site/attachments").values()) == [without_metadata(content)]


def test_images_in_a_runs_facts_and_in_a_scores_reason_are_cleaned(here):
    image, clean = data_uri(marked("PNG")), data_uri(without_metadata(marked("PNG")))
    rows = results("F", scores={"tone": 0.1}, score_reasons={"tone": image})
    write_runs(here / "runs", run(0, rows) | {"metadata": {"logo": f"See {image} here"}})
    (loaded,) = evalpages.load()
    assert loaded.metadata == {"logo": f"See {clean} here"}
    assert loaded.results[0].score_reasons == {"tone": "[image]"}
    assert [each.data for each in loaded.results[0].attachments] == [clean]


def test_an_image_that_a_model_cut_short_does_not_stop_add(here):
    write_runs(here / "out", run(0, results("F", output=bare(png(20)[:300]))))
    cli("add", "out")
    (stored,) = files_of("runs").values()
    assert b"damaged or cut short" in stored
