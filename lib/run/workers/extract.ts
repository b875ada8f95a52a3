import { serve } from '../../threads/serve.ts';
import { extractTask } from '../../stages/extract/task.ts';

serve(extractTask);
