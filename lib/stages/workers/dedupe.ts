import { serve } from '../../threads/serve.ts';
import { printsTask } from '../dedupe/prints.ts';

serve(printsTask);
