// SPDX-License-Identifier: BSD-3-Clause
#pragma once

/** \brief Marks a symbol that the shared library exports. All others are hidden. */
#define PCL_LEARNED_EXPORT __attribute__((visibility("default")))
