# English Wikipedia, from a family to its species:
#   crawl --spec wikipedia.yaml https://en.wikipedia.org/wiki/Balistidae | taxa-join --format csv
# Articles differ in how they list species, so try the second layer on a few genera first.
layers:
  - name: family
    # The box labels the lineage (Order:, Family:) and heads its list of Genera.
    labelled: table.biota td > a, table.biota td > b, table.biota td i
    follow: table.biota td[colspan] i > a:not(.new)
  - name: genus
    # The box names the species of a genus that has only one.
    labelled: table.biota td:not([colspan]) :is(i, .selflink)
    fields:
      species: table.wikitable td > i > a, .mw-parser-output > ul > li > i > a
