import { serve } from '../../threads/serve.ts';
import { linksTask } from '../../stages/links/task.ts';

serve(linksTask);
