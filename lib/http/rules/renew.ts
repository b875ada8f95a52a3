import { bare, type Rule } from '../hop.ts';

/** Lets a request be made anew once it is sure that the cache has no answer to it. */
export const renewRequests: Rule = (next) => (hop) => {
  const { renew } = hop.request;
  if (!renew || hop.via.length > 0) return next(hop);
  return renew().then((fresh) => {
    if (!fresh) return next(hop);
    if ('error' in fresh) return fresh;
    const { url, headers, body } = fresh;
    // The hop itself changes, since a redirect may send it on.
    return next(Object.assign(hop, { url: bare(new URL(url)), body, request: { ...hop.request, headers } }));
  });
};
