"""Naive baseline: one Markdown page per (run, item), built by MkDocs Material.

    python naive_mkdocs.py PAGES OUT_DIR [--nav full|prune|none] [--no-search]

Writes OUT_DIR/{mkdocs.yml,docs,site} and prints one JSON line. Only the MkDocs
build is timed. `--nav none` (the default) is the strongest naive setting and
the only linear one, so use it for ratios. Needs mkdocs-material; POSIX only.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path
from pydoc_data.topics import topics

import yaml

ITEMS_PER_RUN = 100
WORDS = re.findall(r"[A-Za-z]{2,}", " ".join(topics.values()))


def prose(rng: random.Random, words: int) -> str:
    """English-like filler: three-word fragments of Python's own help text."""
    starts = (rng.randrange(len(WORDS) - 3) for _ in range(words // 3))
    return " ".join(" ".join(WORDS[s : s + 3]) for s in starts).capitalize() + "."


def prompt(item: int) -> str:
    return prose(random.Random(item), 45)


def output(rng: random.Random) -> str:
    """About 750 bytes of typical model Markdown."""
    return (
        f"{prose(rng, 36)}\n\n"
        + "".join(f"{n}. **{prose(rng, 3)}** {prose(rng, 15)}\n" for n in (1, 2, 3))
        + f"\n```python\ndef solve(x):\n    return x * {rng.randrange(9999)}\n```\n\n"
        + f"{prose(rng, 24)} The answer is `{rng.randrange(9999)}`.\n"
    )


def page(run: int, item: int) -> str:
    rng = random.Random(f"{run}/{item}")
    return (
        f"# Item {item} in run {run}\n\n"
        "| Status | Cost | Latency | Steps |\n|---|---|---|---|\n"
        f"| {'pass' if rng.random() < 0.8 else 'fail'} | ${rng.random() / 50:.4f} "
        f"| {rng.uniform(0.3, 9):.2f} s | {rng.randint(1, 9)} |\n\n"
        f"## Input\n\n{prompt(item)}\n\n## Output\n\n{output(rng)}"
    )


def write_project(pages: int, out: Path, nav: str, search: bool) -> None:
    docs = out / "docs"
    docs.mkdir(parents=True)  # refuses to mix with an earlier project
    (docs / "index.md").write_text("# Eval history\n")
    for n in range(pages):
        run, item = divmod(n, ITEMS_PER_RUN)
        path = docs / f"run-{run:03}" / f"item-{item:03}.md"
        path.parent.mkdir(exist_ok=True)
        path.write_text(page(run, item))
    features = ["navigation.prune"] if nav == "prune" else []
    config = {
        "site_name": "Evals",
        "theme": {"name": "material", "font": False, "features": features},
        "plugins": ["search"] if search else [],
    }
    if nav == "none":
        config |= {"nav": ["index.md"], "not_in_nav": "/run-*/"}
    (out / "mkdocs.yml").write_text(yaml.safe_dump(config))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", type=int)
    parser.add_argument("out", type=Path)
    parser.add_argument("--nav", choices=["full", "prune", "none"], default="none")
    parser.add_argument("--no-search", dest="search", action="store_false")
    args = parser.parse_args()

    write_project(args.pages, args.out, args.nav, args.search)
    build = subprocess.Popen(
        [sys.executable, "-m", "mkdocs", "build", "--quiet"],
        cwd=args.out,
        env=os.environ | {"NO_MKDOCS_2_WARNING": "1"},
    )
    _, status, usage = os.wait4(build.pid, 0)
    if status:
        sys.exit("mkdocs build failed")

    cpu, site, n = usage.ru_utime + usage.ru_stime, args.out / "site", max(args.pages, 1)
    index = site / "search" / "search_index.json"
    result = {
        "pages": args.pages,
        "nav": args.nav,
        "search": args.search,
        "cpu_s": round(cpu, 2),
        "ms_per_page": round(1000 * cpu / n, 2),
        "bytes_per_page": sum(p.stat().st_size for p in site.glob("run-*/*/*.html")) // n,
        "search_index_bytes": index.stat().st_size if index.exists() else 0,
        "peak_rss_mb": usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
