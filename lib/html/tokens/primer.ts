/**
 * A page with every kind of markup. V8 compiles a loop for the branches that it has seen, and compiles it again at each
 * new one, which cost a short run a tenth of its time. After this page there are no new ones.
 */
const MARKUP = `<!doctype html><?x?><!x><html lang=en><title>a<b &amp;</title><base href=/><meta name=robots content=a>
<meta property=a content='b'><link rel=next href=a><link rel="canonical" href = "a"/><style>a<b</style><!-- a - b --><!-->
<script type="application/ld+json">a<b</s</script><noscript><noframes></noframes></noscript><textarea>a</textarea >
<iframe src=a></iframe><h1 class="" id=a>a &#160;&nbsp;&x \u00a0\r\n<a href="?a&amp;b" role=button><img alt=a></a></h1>
<svg><![CDATA[a]]><path / ></svg><div hidden><p style="display:none">a<br/><p></div a="b" c='d' e=f><pre>1\r\n\n<b>a</b></pre>
<table><tr><td class=a>a<sup>2</sup> < b</ ></><time datetime=a></table><span aria-hidden=true data-a></span><A\nhref=a></A>`;

/** A run that reads less than this is over before anything is compiled. */
const WORTH_PRIMING_LENGTH = 60_000;

/** Returns what to call before each page. Once in a thread's life, it has `read` go over the markup above. */
export function createPrimer(read: (html: string) => unknown): (next: string) => void {
  let lengthLeft = WORTH_PRIMING_LENGTH;
  return (next) => {
    if (lengthLeft < 0 || (lengthLeft -= next.length) >= 0) return;
    // V8 takes no notes of a function's first few calls, and keeps text of one byte a character apart from other text.
    // `repeat` would make a further kind of string, and a loop that has seen too many kinds reads them all slowly.
    for (const between of [' ', '’']) read(Array<string>(4).fill(MARKUP).join(between));
  };
}
