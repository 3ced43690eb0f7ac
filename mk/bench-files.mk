# Whole programs, and each file format, beside OpenCV. Needs Python with cv2, and 4 GB in /dev/shm or else in TMPDIR.

.PHONY: bench-files bench-formats
bench-files: all
	@$(or $(PYTHON),python3) -B scripts/bench/whole/programs.py $(BUILD)/gpuimg $(BENCH_FILES)

bench-formats: all
	@$(or $(PYTHON),python3) -B scripts/bench/whole/formats.py $(BUILD)/gpuimg $(BENCH_FORMATS)
