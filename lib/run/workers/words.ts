import { serve } from '../../threads/serve.ts';
import { wordsTask } from '../../stages/words/task.ts';

serve(wordsTask);
