/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RXE_CRC32_H
#define RXE_CRC32_H

#include <linux/types.h>

#define RXE_CRC32_MAX_HEADER	60

__le32 rxe_crc32_packet(const u8 *header, size_t header_len, const u8 *rest, size_t rest_len);
void rxe_crc32_fold(u8 head[128], const u8 *blocks, size_t count);

#endif
