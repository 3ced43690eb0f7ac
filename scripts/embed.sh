#!/bin/sh
# Prints the C source of embedded_files (runtime/base/embedded.h) for the files named.
echo '#include "base/embedded.h"'
n=0
for file; do
  n=$((n + 1))
  printf '__asm__(".pushsection .rodata; file%d: .incbin \\"%s\\"; .byte 0; .popsection");\n' $n "$file"
  printf 'extern const char file%d[] __attribute__((visibility("hidden")));\n' $n
done
echo 'const EmbeddedFile embedded_files[] = {'
n=0
for file; do
  n=$((n + 1))
  printf '  {"%s", file%d},\n' "$file" $n
done
echo '  {0, 0}};'
