name: Evaluate
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]
  push:
    branches: [main]
  workflow_dispatch: # call it from your canary deployment
permissions:
  contents: read
  pull-requests: write
jobs:
  evaluate:
    runs-on: ubuntu-latest
    env:
      CASEWISE_DB: sqlite:///casewise.db
      AGENT_KEY: ${{ secrets.AGENT_KEY }} # if eval.yaml has `api_key_env: AGENT_KEY`
      TRIGGER: ${{ github.event_name == 'push' && 'merge_to_main' || github.event_name == 'pull_request' && 'pull_request' || 'canary_deployment' }}
      # Label a pull request `shared-cases` where it edits or removes cases on purpose.
      SHARED: ${{ contains(github.event.pull_request.labels.*.name, 'shared-cases') }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Install
        run: pip install -r requirements.txt
      - uses: actions/cache/restore@v4
        with:
          path: baseline.json
          key: casewise-${{ github.sha }}
          restore-keys: casewise-
      # If eval.yaml names a URL, start the checked-out agent here. A shared staging URL would gate other code.
      - name: Run the agent
        # A baseline is measured well once, for every later comparison.
        run: casewise run eval.yaml --name "$GITHUB_SHA" --trials "$([ "$TRIGGER" = merge_to_main ] && echo 5 || echo 1)"
      - name: Gate
        run: |
          baseline=()
          options=(--policy policy.yaml)
          if [ "$SHARED" = true ]; then options+=(--shared-cases); fi
          if [ -f baseline.json ]; then
            baseline=(baseline.json)
            casewise confirm baseline.json "$GITHUB_SHA" "${options[@]}" > /dev/null || [ $? -ne 2 ]
          fi
          casewise gate "${baseline[@]}" "$GITHUB_SHA" "${options[@]}" --trigger "$TRIGGER" \
            --junit casewise.xml --markdown casewise.md --html casewise.html
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('casewise.md') != '' }}
        run: cat casewise.md >> "$GITHUB_STEP_SUMMARY"
      - name: Comment
        if: ${{ !cancelled() && hashFiles('casewise.md') != '' && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file casewise.md --edit-last --create-if-none
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: casewise
          path: |
            casewise.xml
            casewise.html
      - name: Record the next baseline
        # What is merged is the baseline, whatever its verdict, unless an outage spoiled its run.
        if: ${{ !cancelled() && github.event_name == 'push' && hashFiles('casewise.md') != '' }}
        run: |
          few_errors='import json, sys; run = json.load(sys.stdin); sys.exit(run["errors"] > 0.05 * run["results"])'
          if casewise show "$GITHUB_SHA" --json | python -c "$few_errors"; then
            casewise export "$GITHUB_SHA" -o baseline.json
          else
            echo "::warning::Too many errors, so the baseline stays as it was. Run this job again."
          fi
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && github.event_name == 'push' && hashFiles('casewise.md') != '' }}
        with:
          path: baseline.json
          key: casewise-${{ github.sha }}
