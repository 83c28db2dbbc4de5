#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Print the scenario files given as a C array.
set -eu

echo '#include "scenario/builtin.h"'
echo 'const struct builtin builtins[] = {'
for file; do
	printf '{ "%s", ""\n' "$(basename "$file" .yaml)"
	sed -e '/^# SPDX-/d' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$file"
	echo '},'
done
echo '{ 0, 0 } };'
