// The worker's script in a browser.

import { serve } from "./instance.mjs";

serve(self);
