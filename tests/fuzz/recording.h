/* What must hold of any recording, however it is packed. */
#pragma once

/* It is refused with a path, or all the samples that it claims can be read. */
void ss_fuzz_check_recording(const char *path);
