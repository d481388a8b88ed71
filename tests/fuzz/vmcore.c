// SPDX-License-Identifier: GPL-2.0
/* An image of memory. Inputs are small, so the first pieces are each the start of a page. */
#include "cli/command.h"
#include "lib/fuzz.h"
#include "record/writer.h"
#include "vmcore/remains.h"

#define PIECES 5
#define PIECE_SIZE 768

static void recover(struct vmcore *vmcore, struct remains *remains,
		    struct vmcore_names *names)
{
	struct stream __free(stream) stream = {};

	if (!settings_has(&remains->settings, "command") ||
	    !fuzz_ok(writer_open_fd(fuzz_fd("", 0), "it", &stream.consumer)))
		return;
	vmcore_names_choose(names, vmcore, remains->pagelist,
			    &remains->settings);
	if (fuzz_ok(remains_put(remains, names, &stream)))
		fuzz_ok(stream_finish(&stream, false));
}

void fuzz(const u8 *data, size_t size)
{
	struct vmcore_names __free(vmcore_names) names = {};
	struct buf __free(buf) image = {};
	const struct pagelist *pagelist;
	struct vmcore vmcore;
	u64 budget;
	int i;

	for (i = 0; i < PIECES && size > PIECE_SIZE; i++) {
		buf_add(&image, data, PIECE_SIZE);
		buf_fill(&image, 0, MEMORY_BLOCK - PIECE_SIZE);
		data += PIECE_SIZE;
		size -= PIECE_SIZE;
	}
	buf_add(&image, data, size);
	budget = 4 * image.size;

	fuzz_ok(vmcore_open(&vmcore,
			    fuzz_file("image", buf_str(&image), image.size)));
	buf_for_each(pagelist, &vmcore.pagelists) {
		struct remains __free(remains) remains = {};

		if (!remains_open(&remains, pagelist))
			continue;
		remains.budget = &budget;
		recover(&vmcore, &remains, &names);
	}
	vmcore_close(&vmcore);
}
