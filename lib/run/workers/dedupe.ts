import { serve } from '../../threads/serve.ts';
import { printsTask } from '../../stages/dedupe/fingerprints.ts';

serve(printsTask);
