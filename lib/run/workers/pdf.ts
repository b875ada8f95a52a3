import { parentPort } from 'node:worker_threads';
import { readPdf } from '../../page/pdf.ts';

parentPort!.on('message', (bytes: Uint8Array) => {
  void readPdf(bytes).then((result) => parentPort!.postMessage(result));
});
