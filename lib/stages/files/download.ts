/** One file, from the web into its folder. */
import { isWebPage, mediaType } from '../../page/content-type.ts';
import { failure } from '../../records/failures.ts';
import { isSafeMethod } from '../../records/request.ts';
import type { Door, WebFailure, WebRequest } from '../../http/types.ts';
import { isChallenge } from '../../http/rules/classify.ts';
import { isEncoded, seemsPacked } from './coding.ts';
import type { Folder, Target } from './folder.ts';
import type { KnownFile } from './ledger.ts';
import { Transfer, type TransferPlan } from './transfer.ts';
import { inspect, typeFailure, verify } from './verify.ts';

const NO_CONTENT = 204;
const RANGE_NOT_SATISFIABLE = 416;

/** The caller has the target's place to itself. */
export async function download(
  request: WebRequest,
  target: Target,
  folder: Folder,
  door: Door,
  onProgress?: TransferPlan['onProgress'],
): Promise<KnownFile | WebFailure> {
  const { place, source, expected } = target;
  let [wasEncoded, isGuessReversed] = [false, false];
  const mayRepeat = isSafeMethod(request.method ?? 'GET') || request.isRepeatable === true;
  const path = folder.partialPath(place);
  const transfer = new Transfer({
    path,
    place,
    source,
    partials: folder.ledger.partials,
    hasChecksum: Object.keys(expected.digests).length > 0,
    onProgress,
    keepsCoding(head) {
      wasEncoded = isEncoded(head);
      return seemsPacked(head, target) !== isGuessReversed;
    },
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
    const isUnframed =
      status !== NO_CONTENT &&
      !transfer.isDecoded(response) &&
      !headers['content-length'] &&
      !headers['transfer-encoding'];
    const isShort = error.code === 'damaged_file' || facts.size < (expected.size ?? 0);
    return {
      url,
      status,
      error: isUnframed && isShort && mayRepeat ? failure('truncated', error.message) : error,
    };
  }

  let outcome = await attempt();
  if (!mayRepeat || !('error' in outcome) || outcome.error.kind !== 'permanent') return outcome;
  // If a resumed download fails, the earlier part may be at fault, so it is tried once from the start.
  if (transfer.isResumed && (outcome.status === 206 || outcome.status === RANGE_NOT_SATISFIABLE))
    outcome = await attempt();
  // A checksum or a size may be that of the file in its other form, packed or unpacked.
  if (!wasEncoded || !('error' in outcome) || !/^wrong_(?:checksum|size)$/.test(outcome.error.code))
    return outcome;
  isGuessReversed = true;
  const other = await attempt();
  return 'error' in other && other.error.kind === 'permanent' ? outcome : other;
}
