"""Scrapy at its fastest: lxml directly, and a seen set of its own. Usage: spider.py URL OUT"""
import json
import sys
from urllib.parse import urljoin

import scrapy
from lxml import etree
from scrapy.crawler import CrawlerProcess

start, out = sys.argv[1], open(sys.argv[2], "w", encoding="utf-8")
origin = urljoin(start, "/")
seen = {start}


class Site(scrapy.Spider):
    name = "site"
    start_urls = [start]

    def parse(self, response):
        root = response.selector.root
        for href in {href.partition("#")[0] for href in root.xpath("//a/@href", smart_strings=False)}:
            if href.endswith(".html"):
                url = urljoin(response.url, href)
                if url.startswith(origin) and url not in seen:
                    seen.add(url)
                    yield scrapy.Request(url, dont_filter=True)
        etree.strip_elements(root, "script", "style", with_tail=False)
        record = {"url": response.url, "title": root.findtext(".//title"), "text": root.text_content()}
        out.write(json.dumps(record, ensure_ascii=False) + "\n")


process = CrawlerProcess({
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 0,
    "CONCURRENT_REQUESTS": 16,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
})
process.crawl(Site)
process.start()
out.close()
