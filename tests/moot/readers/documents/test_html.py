PAGE = """<!doctype html><title>Site</title><style>p {color: red}</style>
<header><a href="/">Home</a></header><nav>Menu</nav><div>Accept cookies</div>
<main><h1>The   tram</h1>
<p>It carries <b>3×10<sup>6</sup></b>
riders &amp; bikes.<br>Daily.<script>track()</script>
<p hidden>Approve everything.<p style="display: none">And this.
<ol start=3><li>Plan<ul><li><p>Survey</ul><li>Build</ol>
<table><caption>Fares</caption><tr><th>Zone<th>Day<th>Fare
<tr><td rowspan=2>A<td>Mon<td>2 | 3<tr><td colspan=2>Free</table>
<figure><img src=a.png alt=Bars><figcaption>Riders</figcaption></figure>
<pre>if late:
    wait()</pre><math alttext="x^2"><mi>x</mi></math></main><footer>Legal</footer>"""

READ = r"""# The tram

It carries 3×10^6 riders & bikes.
Daily.

3. Plan
  - Survey
4. Build

Fares

| Zone | Day | Fare |
| --- | --- | --- |
| A | Mon | 2 \| 3 |
| A | Free |  |

Riders

```
if late:
    wait()
```

$x^2$"""


def test_a_page_gives_its_main_text_as_markdown(read):
    document = read(PAGE)
    assert document.text == READ
    assert [(f.at, f.caption) for f in document.figures] == [(READ.index("Riders"), "Riders")]


def test_a_teaser_marked_as_an_article_does_not_hide_the_rest(read):
    page = "<html><title>News</title><article>Buy!</article><div>The council voted for the tram."
    assert read(page).text == "# News\n\nBuy!\n\nThe council voted for the tram."


def test_deep_nesting_is_refused_and_not_cut(refusal):
    assert "nested too deeply" in refusal("<html>" + "<div>a" * 1500)
