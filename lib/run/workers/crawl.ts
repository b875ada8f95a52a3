import { serve } from '../../threads/serve.ts';
import { crawlTask } from '../crawl-task.ts';

serve(crawlTask);
