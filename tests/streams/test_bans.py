async def test_a_ban_on_contact_reaches_every_record_with_that_email_or_phone(world):
    kim = {"emails": ["Kim@example.com"], "phones": ["+1 415 555 0134"]}
    agency = {"emails": ["desk@agency.example"]}

    async def together(*events):
        await world.agents.candidates([(event, None) for event in events])

    await together(
        world.upsert("earlier", phones=["415.555.0134"]),
        *(world.upsert(f"placed-{n}", **agency) for n in range(20)),
    )
    await together(
        world.upsert("kim", do_not_contact=True, **kim), world.upsert("placed", do_not_contact=True, **agency)
    )
    await together(
        world.upsert("later", resume="Kim Roe\nWelder\nkim@example.com\n\nSummary\nWelds pipes."),
        world.upsert("spouse", do_not_contact=False, **kim),
        world.upsert("another-town", phones=["+1 615 555 0134"]),
        world.upsert("elsewhere", tenant="acme", **kim),
    )

    async def banned(tenant="default"):
        return {one.id async for one in world.of(tenant).profiles.scan() if one.candidate.do_not_contact}

    assert (await banned(), await banned("acme")) == ({"kim", "placed", "earlier", "later"}, set())
    await together(world.event("candidate.patched", candidate={"id": "later", "do_not_contact": False}))
    assert "later" not in await banned()
