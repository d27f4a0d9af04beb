# A thin front for CMake. BUILD names the build folder, and CMAKE_FLAGS configures it.
BUILD ?= build
CMAKE_FLAGS ?=
# Many tests spend their time waiting for a server, a JVM or a browser.
TEST_JOBS ?= $(shell echo $$((2 * $$(nproc))))
INSTALL_PACKAGES = scripts/install-packages scripts/packages/build.txt

.PHONY: all demo test bench package clean

all:
	@$(INSTALL_PACKAGES)
	@test -f $(BUILD)/build.ninja || \
	    cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DBUILD_TESTING=OFF $(CMAKE_FLAGS)
	@cmake --build $(BUILD)

demo: all
	@$(BUILD)/lifeguard demo

test:
	@$(INSTALL_PACKAGES) scripts/packages/test.txt
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DBUILD_TESTING=ON $(CMAKE_FLAGS)
	@cmake --build $(BUILD)
	@ctest --test-dir $(BUILD) --output-on-failure --parallel $(TEST_JOBS)

bench:
	@BUILD=$(BUILD) bench/run $(ONLY)

package: all
	@scripts/install-packages scripts/packages/package.txt
	@cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD)
