"""Sort every mail with each version of the sorter, and write a run file for each version.

python docs/examples/mail_sorting/run_history.py [FOLDER]
"""

import csv
import sys
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path

from sorter import Config, folder_for

import evalpages

HERE = Path(__file__).resolve().parent
SUITE = "mail-sorting"
RELEASES = {"1.0.0", "1.2.0", "1.4.1", "1.6.0"}
# The other examples have the same versions and days, as parts of one product would.
CHANGES = [
    ("1.0.0", "01-12", "First version", {}),
    ("1.1.0", "02-02", None, {}),
    ("1.2.0", "02-24", None, {}),
    ("1.3.0", "03-23", "Send all mail about money to billing", {"money_means_billing": True}),
    ("1.3.1", "03-26", "Count every word again", {"money_means_billing": False}),
    ("1.4.0", "04-27", None, {}),
    ("1.4.1", "05-11", None, {}),
    ("1.5.0", "06-22", None, {}),
    ("1.5.1", "06-29", None, {}),
    ("1.6.0", "07-20", "Stop settling ties as phishing", {"ties_go_to_phishing": False}),
    ("1.7.0", "09-14", None, {}),
    ("1.8.0", "10-19", None, {}),
]
NOTICE = "An example: the dates are simulated, and the mails are invented and model-labelled."


def sort(mail: dict[str, str], config: Config) -> evalpages.Result:
    """The true folder and the chosen one. A classifier's results need no verdict."""
    chosen = folder_for(mail["text"], config)
    return evalpages.Result(
        id=mail["id"], input=mail["text"], expected=mail["folder"], output=chosen
    )


def main(folder: Path) -> None:
    """Write the history into the folder, in place of the one that is there."""
    with (HERE / "mails.csv").open(encoding="utf-8", newline="") as file:
        mails = list(csv.DictReader(file))
    config = Config()
    for version, day, title, change in CHANGES:
        config = replace(config, **change)
        run = evalpages.Run(
            id=f"mail-v{version}",
            title=title or "No change to the sorter",
            date=datetime.fromisoformat(f"2026-{day}T09:00:00Z"),
            suite=SUITE,
            version=version,
            release=version in RELEASES,
            settings=asdict(config),
            notices=[NOTICE],
            results=[sort(mail, config) for mail in mails],
        )
        path = folder / f"{run.id}.json"
        path.unlink(missing_ok=True)  # write_run never overwrites
        print(evalpages.write_run(run, path))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        main(Path(sys.argv[1]))
    else:
        main(HERE.parents[2] / "runs" / SUITE)
