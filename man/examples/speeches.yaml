# A list of speeches over several pages, and the text of each:
#   crawl --spec speeches.yaml https://example.org/speeches/ | taxa-join --format csv
layers:
  - name: list
    fields:
      year: h2
      title: li.speech a
      date: li.speech time::attr(datetime)
    follow: li.speech a
    next: a[rel=next]
  - name: speech
    fields:
      text: article
