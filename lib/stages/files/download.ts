/** One file, from the web into its folder. */
import { isWebPage, mediaType } from '../../page/content-type.ts';
import { failure } from '../../records/failures.ts';
import type { Door, WebFailure, WebRequest } from '../../http/types.ts';
import { isChallenge } from '../../http/rules/classify.ts';
import type { Folder, Target } from './folder.ts';
import type { KnownFile } from './ledger.ts';
import { Transfer, type TransferPlan } from './transfer.ts';
import { inspect, typeFailure, verify } from './verify.ts';

const NO_CONTENT = 204;
const RANGE_NOT_SATISFIABLE = 416;

/** The caller has the target's place to itself. */
export async function download(
  request: WebRequest,
  { place, source, expected }: Target,
  folder: Folder,
  door: Door,
  onProgress?: TransferPlan['onProgress'],
): Promise<KnownFile | WebFailure> {
  const path = folder.partialPath(place);
  const transfer = new Transfer({
    path,
    place,
    source,
    partials: folder.ledger.partials,
    hasChecksum: Object.keys(expected.digests).length > 0,
    onProgress,
    checkStart(start, head) {
      if (!isWebPage(start)) return undefined;
      if (isChallenge({ ...head, body: start }))
        return failure('challenge', 'a challenge page came in place of the file');
      return typeFailure('html', place, expected);
    },
  });

  async function attempt(): Promise<KnownFile | WebFailure> {
    const response = await door.request({ ...request, ...transfer.hooks }).finally(() => transfer.close());
    if (response.error) {
      if (response.error.kind === 'permanent') transfer.discard();
      return response;
    }
    const { url, status, headers, fetchedAt } = response;
    const facts = await inspect(path, expected, door.signal);
    const error = verify(facts, place, expected);
    if (!error) {
      const type = facts.mediaType ?? (mediaType(String(headers['content-type'] ?? '')) || undefined);
      const origin = { final_url: url, status, content_type: type, fetched_at: fetchedAt };
      return folder.admit(place, { source, facts, origin });
    }
    transfer.discard();
    // Where only the closing of the connection marks the end, a short file may be the network's doing.
    const isUnframed = status !== NO_CONTENT && !headers['content-length'] && !headers['transfer-encoding'];
    const isShort = error.code === 'damaged_file' || facts.size < (expected.size ?? 0);
    return { url, status, error: isUnframed && isShort ? failure('truncated', error.message) : error };
  }

  const outcome = await attempt();
  // If a resumed download fails, the earlier part may be at fault, so it is tried once from the start.
  const isRangeAnswer =
    'error' in outcome && (outcome.status === 206 || outcome.status === RANGE_NOT_SATISFIABLE);
  return isRangeAnswer && transfer.isResumed && outcome.error.kind === 'permanent' ? attempt() : outcome;
}
