import pytest

from evalpages.masking.masker import Masker
from evalpages.model.run import Result, Run
from evalpages.model.settings import Redact

# Built from parts, so that secret scanners pass over this file. None is real.
TAIL = "Zq7" * 14
SHAPES = ["sk-", "sk-proj-", "sk-ant-api03-", "ghp_", "github_pat_", "glpat-", "hf_", "xoxb-"]
SHAPES += ["AIza", "gsk_", "sk_live_", "AKIA", "eyJ" + "a" * 10 + ".eyJ" + "b" * 10 + "."]


def masked(text, **redact):
    """Through a whole run, so that the quick test for clean results is tried too."""
    run = Run(results=[Result(id="a", output=text)])
    Masker(Redact(**redact)).run(run)
    return run.results[0].output


@pytest.mark.parametrize("prefix", SHAPES)
@pytest.mark.parametrize("before", ["", "key ", "é", "x_", "\\n", "%20", "#x1B[31m", "task-a/"])
def test_known_shapes(prefix, before):
    assert masked(f"{before}{prefix}{TAIL} end") == f"{before}[masked] end"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("postgres://app:p@ss@db/x", "postgres://[masked]@db/x"),
        ("redis://:hunter2@cache", "redis://[masked]@cache"),
        (f"https://api.test/v1?a=1&key={TAIL}&b=2", "https://api.test/v1?a=1&key=[masked]&b=2"),
        ("Authorization: Basic dXNlcjpw", "Authorization: Basic [masked]"),
        (f"curl -H 'X: Bearer {TAIL}'", "curl -H 'X: Bearer [masked]'"),
        ('{"api_key": "abcdefgh"}', '{"api_key": "[masked]"}'),
        (r"{\"password\": \"letmein\"}", r"{\"password\": \"[masked]\"}"),
        ("export DB_PASSWORD=hunter22", "export DB_PASSWORD=[masked]"),
        ("aws_secret_access_key = ab/cd+12ef", "aws_secret_access_key = [masked]"),
        ("a -----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY----- b", "a [masked] b"),
        (f"-----BEGIN PRIVATE KEY-----\n{TAIL}\n{TAIL} and so on", "[masked] and so on"),
        ('"password": "correct horse battery"', '"password": "[masked]"'),
        ("password: P@ssw0rd(2024)xyz", "password: [masked]"),
        ("PASSWORD=hunter!Summer", "PASSWORD=[masked]"),
        ("Uid=a;Pwd=hunter22;Db=b", "Uid=a;Pwd=[masked];Db=b"),
        ("<password>letmein</password>", "<password>[masked]</password>"),
        ("curl -s -u admin:letmein host", "curl -s -u admin:[masked] host"),
        ("CURL --USER admin:letmein host", "CURL --USER admin:[masked] host"),
        ("postgres://u:pa/ss99word@h/db", "postgres://[masked]@h/db"),
    ],
)
def test_credentials_are_masked_once_and_for_all(text, expected):
    assert masked(text) == expected
    assert masked(expected) == expected


@pytest.mark.parametrize(
    "form",
    [
        "AZURE_OPENAI_KEY={}",
        "SECRET_KEY_BASE={}",
        "os.environ['API_KEY'] = '{}'",
        'api_key: str = "{}"',
        "f(key=SecretStr('{}'))",
        "run --api-key {} now",
        "Authorization: ApiKey {}",
        "Cookie: theme=dark; sessionid={}",
        "**API key:** `{}`",
        "my token is {}",
    ],
)
def test_a_long_random_value_after_a_telling_name(form):
    assert masked(form.format("0123456789abcdef" * 2)) == form.format("[masked]")


@pytest.mark.parametrize(
    "text",
    [
        "risk-assessment-of-new-vendors-2026",
        "token = next_word",
        "max_tokens: 40960000",
        "https://example.org:8080/a/b?q=long-enough-to-look-at",
        "commit 9f2c1e7a9f2c1e7a9f2c1e7a9f2c1e7a9f2c1e7a",
        "The password is required.",
        'Unexpected token: "return"',
        "token = tokenizer.convert_ids_to_tokens(x)",
        "password = read_input()",
        "time_to_first_token: 0.123456",
        "sk-learn-compatible-estimators and Asia2024MarketReport",
        'Credentials: "Certified Public Accountant"',
        "http://localhost:8080?email=a@b.com",
        "It starts with -----BEGIN PRIVATE KEY----- and then the body.",
        "PWD=/srv/app2 sort_key=created_at_utc_2026_03_02",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


def test_own_patterns_and_variables_even_where_they_overlap_a_known_shape(monkeypatch):
    monkeypatch.setenv("OWN", f'sk-{TAIL} and "more"')
    assert masked(f'<sk-{TAIL} and "more">', env=["OWN"]) == "<[masked]>"
    assert masked(f'<sk-{TAIL} and \\"more\\">', env=["OWN"]) == "<[masked]>"
    assert masked("ticket ACME-1234.", patterns=[r"ACME-\d+"]) == "ticket [masked]."


def test_secret_looking_settings_lose_their_value():
    run = Run(
        settings={"apiKey": "abc", "headers": {"Cookie": "a"}, "max_tokens": 9, "eos_token": "x"}
    )
    masker = Masker(Redact())
    masker.run(run)
    assert run.settings == {
        "apiKey": "[masked]",
        "headers": {"Cookie": "[masked]"},
        "max_tokens": 9,
        "eos_token": "x",
    }
    assert masker.counts == {"settings": 2}


def test_less_obvious_settings():
    hidden = {
        "openai_key": "0123456789abcdef" * 2,
        "api_keys": ["a"],
        "password": 8374,
        "auth": ["u", "p"],
    }
    kept = {"next_token": "abc", "sort_key": "name", "author": "team"}
    run = Run(results=[Result(id="a", metadata=hidden | kept | {"h": [["x-api-key", "abc"]]})])
    Masker(Redact()).run(run)
    expected = dict.fromkeys(hidden, "[masked]") | kept | {"h": [["x-api-key", "[masked]"]]}
    assert run.results[0].metadata == expected


def test_tags_that_differ_only_in_a_secret_stay_two_tags():
    run = Run(results=[Result(id="a", tags=["cust-1", "cust-2"], case_type="cust-3")])
    Masker(Redact(patterns=[r"CUST-\d"])).run(run)
    assert len(set(run.results[0].tags)) == 2
    assert "cust" not in repr(run)


def test_items_that_differ_only_in_a_secret_stay_two_items():
    run = Run(results=[Result(id=f"sk-{TAIL}1"), Result(id=f"sk-{TAIL}2")])
    Masker(Redact()).run(run)
    assert len({result.id for result in run.results}) == 2


@pytest.mark.parametrize("name", [f"sk-{TAIL}", "/home/alice/judge", "password=hunter2hunter2"])
def test_a_scores_name_is_masked_in_a_result_that_holds_nothing_else(name):
    run = Run(results=[Result(id="a", scores={"fine": 1}), Result(id="b", scores={name: 0.5})])
    Masker(Redact()).run(run)
    assert name not in repr(run)
    assert [list(result.scores.values()) for result in run.results] == [[1], [0.5]]
