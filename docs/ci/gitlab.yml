# Save as .gitlab-ci.yml. docs/pipeline.md lists the variables and environments that it needs.
# - Protect the environments, and mark their variables as protected. Give the keys the type File, and mask the other secrets.
# - Let nobody set variables when starting a pipeline.
# - After approving, run the `sign-off` job. It names everyone who approved.
# - Leave the resource group `archive` `unordered`: with `oldest_first`, one pipeline that nobody approves stalls every
#   later `build`. So finish one release's `note` before you sign off the next, or they may be noted in the wrong order.
# - If `note` fails, the release is live and the register does not say so. Run that job again.
stages: [check, build, sign-off, collect, deploy, note]

variables:
  SYSTEM: support-router
  ARTIFACT: router.model
  RELEASERECORD_TRUST: releases/trust.yaml

default:
  image: python:3.12-bookworm
  before_script:
    - apt-get update -q
    - apt-get install -qy jq libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
    - pip install --quiet "$TOOL_SOURCE"

.clone: &clone
  git clone --quiet -c user.name="Release pipeline" -c user.email=ci@example.invalid "$RELEASES_URL" releases

.release: &release
  rules:
    - if: $CI_PIPELINE_SOURCE == "web" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

# One of these jobs runs at a time, so the archive has one writer. Leave the group's process mode `unordered`.
.writer: &writer
  <<: *release
  resource_group: archive
  environment: {name: issuer, action: access}

check:
  stage: check
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - *clone
    - releaserecord check bundle.yaml --archive releases/archive --format markdown > summary.md
  artifacts: {when: always, paths: [summary.md], expose_as: Evidence}

# Builds the record, and archives it whatever its verdict.
build:
  <<: *writer
  stage: build
  script:
    - *clone
    - verdict=0
    - releaserecord build bundle.yaml --out record --archive releases/archive || verdict=$?
    - if [ "$verdict" != 0 ] && [ "$verdict" != 4 ]; then exit "$verdict"; fi
    - releaserecord archive add record --archive releases/archive
    - git -C releases add archive
    - git -C releases commit --quiet -m "Add an attempt"
    - git -C releases push --quiet
    - exit "$verdict"
  artifacts: {when: always, paths: [record]}

sign-off:
  <<: *release
  stage: sign-off
  dependencies: [build]
  parallel:
    matrix:
      - ROLE: [product, safety]
  environment: $ROLE # waits for one of its approvers, and only then gives out its key
  script:
    - *clone
    - |
      ask() {
        curl --fail --silent --show-error --header "PRIVATE-TOKEN: $API_TOKEN" "$CI_API_V4_URL/projects/$CI_PROJECT_ID/$1"
      }
    - ask "deployments?environment=$ROLE&order_by=id&sort=desc" > deployments.json
    - deployment=$(jq --exit-status '.[] | select(.deployable.id == (env.CI_JOB_ID | tonumber)) | .id' deployments.json)
    - ask "deployments/$deployment" > deployment.json
    - jq --exit-status '.approvals | length > 0 and all(.status == "approved")' deployment.json
    - jq --raw-output '.approvals | map("--for=" + .user.username) | unique[]' deployment.json > reviewers
    - mapfile -t reviewers < reviewers
    - comment=$(jq --raw-output '.approvals | map(.comment) | join(" ")' deployment.json)
    - mkdir signed
    - cp record/record.pdf "signed/$ROLE.pdf"
    - releaserecord approve "signed/$ROLE.pdf" --role "$ROLE" --decision approve "${reviewers[@]}" --comment="$comment"
      --archive releases/archive
  artifacts: {paths: [signed]}

collect:
  <<: *writer
  stage: collect
  dependencies: [build, sign-off]
  script:
    - *clone
    - releaserecord collect record signed/*.pdf --archive releases/archive
    - releaserecord archive add record --archive releases/archive
    - git -C releases add archive
    - git -C releases commit --quiet -m "Add the sign-offs"
    - git -C releases push --quiet
  artifacts: {paths: [record]}

# This job runs the releasing team's own script, so it has no key and cannot write to the archive.
deploy:
  <<: *release
  stage: deploy
  dependencies: [collect]
  resource_group: archive
  environment: production
  script:
    - *clone
    - releaserecord verify record --archive releases/archive --system "$SYSTEM" --artifact "$ARTIFACT"
    - ./deploy

note:
  <<: *writer
  stage: note
  dependencies: [collect]
  script:
    - *clone
    - releaserecord archive event record --what deployed --comment "Pipeline $CI_PIPELINE_ID of $CI_PROJECT_PATH"
      --archive releases/archive
    - git -C releases add archive
    - git -C releases commit --quiet -m "Note a deployment"
    - git -C releases push --quiet
