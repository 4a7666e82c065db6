import csv
import io

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from moderator.sessions.models import Session
from tests.support.jobs import run_jobs
from tests.support.populations import answers

PEOPLE = b"name,segment,income\n<i>Ann</i>,Students,9000\n=Bo(),items,30000\nCy,items,100\n"
FORM = {
    "format": "population",
    "question": "Which price?",
    "population.variants.0.name": "<i>Cheap</i>",
    "population.variants.0.price": "9",
    "population.variants.1.name": "B",
    "population.variants.1.price": "29",
    "population.variants.2.name": "",
    "population.days": "1",
    "population.reach": "100%",
    "population.size": "",
}
DIALOGS = ["personas?segment=Students", "persona?id=1&variant=1", "spread?day=1", "step-in"]


def test_the_estimate_comes_first_and_grows_with_the_personas(owner, keyed):
    def estimate(**fields):
        response = owner.post(reverse("estimate"), FORM | fields)
        assert response.status_code == 200  # or the page would keep the last one
        return response.text

    assert "cost unknown" in estimate()
    assert estimate(**{"population.size": "2000"}) != estimate()
    assert "5000" in estimate(**{"population.size": "6000"})
    assert "needs a model" in estimate(model="manual")


def test_an_uploaded_table_runs_and_every_page_shows_it_as_text(owner, outsider, keyed):
    keyed.answer_all(lambda call: call.finish(answers(call.text).replace("3 price", "3 <i>")))
    owner.post(
        reverse("start"), FORM | {"population.personas": SimpleUploadedFile("p.csv", PEOPLE)}
    )
    run_jobs()
    url = Session.objects.get().get_absolute_url()

    for page in ["", "export.html", "replay", *(f"dialogs/{each}" for each in DIALOGS)]:
        response = owner.get(url + page)
        assert (response.status_code, "<i>" in response.text) == (200, False), page
        assert outsider.get(url + page).status_code == 404
    for page in ["", "export.html", "export.md"]:
        assert "is no forecast" in (text := owner.get(url + page).text)
        assert "without an answer" in text
    assert "Ann" in (found := owner.get(f"{url}dialogs/personas?text=ann").text)
    assert "Bo()" not in found
    for wrong in ["persona?id=9", "persona?id=1&variant=2", "spread?day=2", "spread"]:
        assert owner.get(f"{url}dialogs/{wrong}").status_code == 404

    def table(name):
        text = owner.get(f"{url}export.csv?table={name}").content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    assert "'=Bo()" in [row["name"] for row in table("personas")]
    assert sum(int(row["no answer"]) for row in table("figures")) == 2
    assert [bool(row["problem"]) for row in table("answers") if not row["choice"]] == [True] * 2
