import { readPdf } from './pdf.ts';

/** The task of the thread in pdf-thread.ts. */
export default (): typeof readPdf => readPdf;
