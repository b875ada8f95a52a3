"""The filters with lxml and parsel, NDJSON in and out. Usage: filters.py links|text|words|bigrams|paragraphs|table|select"""
import json
import re
import sys
from collections import Counter
from urllib.parse import urljoin

from lxml import etree

parser = etree.HTMLParser(encoding="utf-8")
pages = map(json.loads, sys.stdin.buffer)


def write(record):
    sys.stdout.write(json.dumps(record, ensure_ascii=False) + "\n")


def tree(page):
    return etree.fromstring(page["body"].encode(), parser)


def text(root):
    etree.strip_elements(root, "script", "style", with_tail=False)
    return etree.tostring(root, method="text", encoding="unicode")


def links():
    for page in pages:
        seen = {""}
        for anchor in tree(page).iter("a"):
            href = anchor.get("href", "").partition("#")[0]
            if href not in seen:
                seen.add(href)
                url, label = urljoin(page["final_url"], href), "".join(anchor.itertext())
                write({"url": url, "anchor": label, "parent": page["final_url"], "parent_ip": page["ip"], "depth": 1})


def documents():
    for page in pages:
        root = tree(page)
        write({"url": page["url"], "title": root.findtext(".//title"), "text": text(root)})


def words():
    counts, word = Counter(), re.compile(r"\w+(?:['’]\w+)*")
    for page in pages:
        counts.update(word.findall(text(tree(page)).lower()))
    for key in sorted(counts):
        write({"word": key, "count": counts[key]})


def bigrams():
    counts, word = Counter(), re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
    sentence_end = re.compile(r"\n|(?<=\w\w[.!?])\s+(?![a-z])")
    for page in pages:
        for sentence in sentence_end.split(page["text"]):
            words = word.findall(sentence.lower())
            counts.update(map(" ".join, zip(words, words[1:])))
    has_number = re.compile(r"(?:^| )\d+(?: |$)")
    for key in sorted(counts):
        if not has_number.search(key):
            write({"word": key, "count": counts[key]})


def paragraphs():
    for page in pages:
        write({"url": page["url"], "p": [" ".join("".join(p.itertext()).split()) for p in tree(page).iter("p")]})


def table():
    for page in pages:
        for element in tree(page).iter("table"):
            rows = [[" ".join("".join(cell.itertext()).split()) for cell in row.iterchildren("th", "td")] for row in element.iter("tr")]
            for row in rows[1:]:
                write({"url": page["url"], **dict(zip(rows[0], row))})


def select():
    from parsel import Selector

    for page in pages:
        root = Selector(text=page["body"], type="html")
        first = lambda css: root.css(css)[:1].xpath("string()").get()
        write({"url": page["url"], "heading": first("h1, h2"), "code": first("p > code")})


{"links": links, "text": documents, "words": words, "bigrams": bigrams, "paragraphs": paragraphs, "table": table,
 "select": select}[sys.argv[1]]()
