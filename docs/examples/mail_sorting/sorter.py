"""Sorts a mail into a folder by counting the words that speak for each."""

import re
from dataclasses import dataclass

WORDS = {
    "phishing": "verify password click link login suspended urgent confirm",
    "billing": "invoice charged refund receipt payment paid price",
    "advert": "offer free win discount sale newsletter",
    "support": "bike app dock broken unlock brake reset forgot",
}
USUAL_FOLDER = "support"


@dataclass(frozen=True)
class Config:
    """What differs between versions."""

    ties_go_to_phishing: bool = True
    money_means_billing: bool = False


def folder_for(text: str, config: Config) -> str:
    """The folder with the most words in the mail."""
    words = set(re.findall(r"[a-z]+", text.lower()))
    votes = {folder: len(words & set(own.split())) for folder, own in WORDS.items()}
    if config.money_means_billing and votes["billing"]:
        return "billing"
    if not any(votes.values()):
        return USUAL_FOLDER
    first_to_last = list(votes) if config.ties_go_to_phishing else list(reversed(votes))
    return max(first_to_last, key=votes.__getitem__)
