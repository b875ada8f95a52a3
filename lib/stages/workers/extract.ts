import { serve } from '../../threads/serve.ts';
import { extractTask } from '../extract-task.ts';

serve(extractTask);
