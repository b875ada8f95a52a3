import { serve } from '../../threads/serve.ts';
import { wordsTask } from '../words-task.ts';

serve(wordsTask);
