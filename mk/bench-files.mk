# Whole programs beside OpenCV. Needs Python with cv2, and 3 GB in /dev/shm or else in TMPDIR.

.PHONY: bench-files
bench-files: all
	@python3 scripts/bench/whole/compare.py $(BUILD)/gpuimg $(BENCH_FILES)
