import { serve } from '../../threads/serve.ts';
import { linksTask } from '../links-task.ts';

serve(linksTask);
