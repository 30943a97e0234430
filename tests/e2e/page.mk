# make lint-page   ESLint on the HTML page's scripts and their tests, and the TypeScript checker on the scripts

PAGE_SCRIPTS = $(sort $(wildcard emu/report/page/*.js))

# Debian keeps its modules where only its own build of Node looks.
lint-page: export NODE_PATH := /usr/share/nodejs
lint-page:
	@eslint --no-eslintrc --format unix -c tests/e2e/eslint.json $(PAGE_SCRIPTS) tests/e2e/page/*.js
	@tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2020 \
	    --lib es2020,dom,dom.iterable $(PAGE_SCRIPTS)
