/** What happens in a run, and how it ends. Internal, but for the types that are marked stable. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.event;

import org.apiguardian.api.API;
