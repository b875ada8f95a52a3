# The checklist of the bundled site, from /moths/.
layers:
  - fields: { common_name: 'main li' }
    follow: 'main li'
  - fields: { species: 'main i' }
